"""Connections, migrations, the journal, exports and the data folder."""
