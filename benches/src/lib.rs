//! What our side and the peers share, so that both do equal work and are measured alike.
