"""What is kept between exports, under keys made from content."""
