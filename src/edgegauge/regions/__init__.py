"""The region benchmark: covering, the Rand index and the variation of information."""
