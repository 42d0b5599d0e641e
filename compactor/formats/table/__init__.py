"""Tables: delimited, aligned in columns, or drawn in boxes."""
