"""Each question's request, checks and answer, which the command line and HTTP share."""
