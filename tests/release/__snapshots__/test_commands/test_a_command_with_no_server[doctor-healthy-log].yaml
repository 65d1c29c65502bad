output:
- {cause: null, fix: null, message: This log shows no failure.}
status: 0
