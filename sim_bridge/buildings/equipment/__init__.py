"""Models of what stands in workplaces. Each takes a model, a random generator and its paint, and faces +y."""
