"""Parts of pages that follow the engine. The server renders them, and the browser morphs them in."""
