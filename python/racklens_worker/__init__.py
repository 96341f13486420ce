"""The far end of src/worker, whose README has the messages. The build embeds these files."""
