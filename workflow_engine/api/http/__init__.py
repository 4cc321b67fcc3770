"""What every route shares: signing in, reading and writing JSON, errors, pages and the OpenAPI document.

None of it reads REST_FRAMEWORK or SPECTACULAR_SETTINGS, which belong to the host project.
"""
