"""What the add-on stores, and where: in the .blend, the project folder and the user's profile."""
