output:
- deleted: [trial]
  freed_bytes: <varies>
  reviews: 0
  store_bytes: <varies>
  warnings: []
status: 0
