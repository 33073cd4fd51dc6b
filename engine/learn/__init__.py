"""What is drawn from chats and notes: the profile, lasting facts, conflicts and topics."""
