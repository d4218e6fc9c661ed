"""Opens finished work as its reader would. Whatever parses a file does so inside a sandbox."""

from quor.deliverables.pages import Page, RenderError, can_render, render_page

__all__ = ["Page", "RenderError", "can_render", "render_page"]
