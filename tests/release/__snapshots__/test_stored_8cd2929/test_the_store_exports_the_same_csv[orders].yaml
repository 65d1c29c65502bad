['id,candidate,state,gpu_model,count,duration_hours,city', 'a,0,confirmed,H100,8,48,Bergen']
