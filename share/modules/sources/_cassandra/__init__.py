"""The parts of cassandra.py."""
