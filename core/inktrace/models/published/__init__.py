"""The published back ends. Opening one checks its files; torch is imported only when it first scores."""
