"""From the HTML of a news page to its headline, body, photos and captions."""
