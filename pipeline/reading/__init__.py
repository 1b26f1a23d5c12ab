"""From users' files and from the web to stories, photos, their facts and corpora."""
