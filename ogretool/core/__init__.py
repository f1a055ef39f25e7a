"""What every layer shares: findings, errors, options, limits and names."""
