"""Sphinx's settings for the course site."""

from pygments.lexers.special import TextLexer  # type: ignore[import-untyped]
from sphinx.highlighting import lexers

lexers["csv"] = TextLexer()

project = html_title = "memkit"
author = ""  # or every page ends "By Author name not set"
extensions = ["myst_nb"]
language = "en"

nb_execution_mode = "off"  # the site shows the saved outputs
nb_merge_streams = True
myst_heading_anchors = 3
myst_enable_extensions = ["html_image"]

html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_download_button": False,
    "home_page_in_toc": True,
    "navbar_persistent": [],  # the sidebar has a search box already
}
html_static_path = ["static"]
html_css_files = ["course.css"]
html_copy_source = html_show_copyright = False
