status: 0
output:
- profiles:
  - name: mine
    model: ibm-granite/granite-4.0-350m
    memory_gb: 3
    fits: <varies>
    downloaded: false
    tested: false
    notes: My own flags.
    file: <folder>/home/profiles/mine.yaml
    gpus: []
    fit_detail: <varies>
    fits_after_stop: <varies>
    policy: null
  broken:
  - {name: broken, file: <folder>/home/profiles/broken.yaml, message: '<folder>/home/profiles/broken.yaml, line 2: not valid
      YAML: did not find expected node content. Correct it there.'}
