"""Pure functions on text: times, identifiers, terms, credentials and quoted material."""
