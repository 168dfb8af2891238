"""What selfcal and irt share: lengths, stop settings, topic shares, enemies and exposure control."""
