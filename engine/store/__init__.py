"""The SQLite file: connection, migrations, SQL loader and models."""
