// Starts a transaction on the server, or shows that it is still open. Reads only.
RETURN 1
