"""What clients write down: reading their transcripts and exports, and keeping what is new in them."""
