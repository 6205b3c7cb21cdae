"""Pictures for print, drawn with matplotlib."""
