# `docker compose up` serves omegalens at http://127.0.0.1:8501. See docs/deployment.md.
name: omegalens

services:
  omegalens:
    build: .
    ports:
      # There is no login, so only this machine may connect.
      - "127.0.0.1:8501:8501"
    environment:
      OMEGALENS_WORK_FOLDER: /home/omegalens/work
    volumes:
      - work:/home/omegalens/work
    # Computations may use half of this. The other half holds data and results.
    mem_limit: 4g
    restart: unless-stopped

volumes:
  work:
