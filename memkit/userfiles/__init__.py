"""Files that people save and open by hand. The tools use these, and the library does not."""
