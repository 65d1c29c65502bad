status: 0
output:
- {cause: null, message: This log shows no failure., fix: null}
