"""What a photo's file says of it in IPTC, XMP and Exif, and putting a caption there. ExifTool does the parsing."""
