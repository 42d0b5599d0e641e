"""A record of an agent's tool call, shown as call, status and output. It is never sniffed."""
