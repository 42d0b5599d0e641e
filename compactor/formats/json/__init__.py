"""JSON documents and JSON Lines records, shortened to valid JSON."""
