"""What joins the database and the solver."""
