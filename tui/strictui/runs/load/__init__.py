"""Load runs: what each lane costs in throughput, as more requests run at once."""
