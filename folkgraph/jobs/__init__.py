"""What joins the database and the solver. A job is a function that takes a `Connection`, which runs it."""
