"""ReMe 0.2's objects and flows, on Wellkept's memory. Knows no transport."""
