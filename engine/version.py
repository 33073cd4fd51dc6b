"""The release. Packaging reads it from here, and a test holds the plugin to it."""

VERSION = "0.1.0"
