"""The method `learned`: boosted trees put in order the candidates that cheaper methods find."""
