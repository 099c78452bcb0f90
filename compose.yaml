# Onomast with an Ollama beside it. See docs/service.md.
services:
  onomast:
    build: .
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      ONOMAST_API_KEYS: "${ONOMAST_API_KEYS:?Set it to a long random key}"
      ONOMAST_MODEL: "ollama:${MODEL:-gemma3:12b}"
      OLLAMA_HOST: http://ollama:11434
    volumes:
      - onomast:/data
    depends_on:
      pull:
        condition: service_completed_successfully
    restart: unless-stopped

  ollama:
    image: ollama/ollama
    environment:
      OLLAMA_NO_CLOUD: "1"
    volumes:
      - ollama:/root/.ollama
    healthcheck:
      test: [CMD, ollama, list]
      interval: 5s
    restart: unless-stopped

  pull:
    image: ollama/ollama
    command: [pull, "${MODEL:-gemma3:12b}"]
    environment:
      OLLAMA_HOST: http://ollama:11434
    depends_on:
      ollama:
        condition: service_healthy

volumes:
  onomast:
  ollama:
