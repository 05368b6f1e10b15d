# The quern command.
