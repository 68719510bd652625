"""The examiner's docket, decisions and history: the database, its backups, and CSV in and out."""
