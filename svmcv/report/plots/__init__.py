"""Figures for --plot. They use no window system, and keep their text as text in SVG and PDF."""
