version: 1
model: moonshotai/Kimi-K2.6
flags:
  tool-call-parser: kimi_k2
  reasoning-parser: kimi_k2
  tool-strict-level: parameter
  distributed-executor-backend: ray
  tensor-parallel-size: 8  # GPUs in each machine
  pipeline-parallel-size: 2  # machines
  trust-remote-code: true
memory_gb: 714
tested: false
notes: >-
  Spans two machines. Install Ray beside the same vLLM on both, start the cluster (ray start), and
  launch on its head. The probe is not on the other machine, so the apply time and X-ray may be n/a.
  Strict is on for every client.
