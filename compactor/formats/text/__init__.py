"""Documents, web pages, and whatever no other format claims."""
