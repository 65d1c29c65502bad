output:
- broken:
  - {file: <folder>/home/profiles/broken.yaml, message: '<folder>/home/profiles/broken.yaml, line 2: not valid YAML: did not
      find expected node content. Correct it there.', name: broken}
  profiles:
  - downloaded: false
    file: <folder>/home/profiles/mine.yaml
    fit_detail: <varies>
    fits: <varies>
    fits_after_stop: <varies>
    gpus: []
    memory_gb: 3
    model: ibm-granite/granite-4.0-350m
    name: mine
    need_gb: 3.0
    notes: My own flags.
    policy: null
    run_before: false
    tested: false
status: 0
