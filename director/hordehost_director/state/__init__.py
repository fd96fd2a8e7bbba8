"""What requests and rules act on: the party, the rounds, and the match that holds them."""
