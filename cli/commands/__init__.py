"""Each module lists its click commands in COMMANDS, and imports heavy code inside them."""
