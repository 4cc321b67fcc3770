"""Operations that need the store as well as the core: delivery, migration, export and import."""
