"""`listn review`: the explorer on this machine, with uses in context and labelling."""
