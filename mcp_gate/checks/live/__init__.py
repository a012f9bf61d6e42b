"""The live checks: CONF, FUZZ, ROB and SEC. They judge the exchanges that a capture recorded."""
