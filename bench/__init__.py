"""Times racklens beside hand-written DuckDB SQL and Polars. See docs/contributing.md."""
