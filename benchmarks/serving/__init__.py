"""What the server's benchmarks share: processes on loopback, a fake Telegram, farmers and the peers."""
