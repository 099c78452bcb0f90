FROM python:3.12-slim

# Add "local" for the embedded model and the tagger. It makes the image several GB larger.
ARG EXTRAS=inception

WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY app app
COPY eval eval
COPY prompts prompts
RUN pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]" \
    && useradd --create-home --uid 1000 onomast \
    && install --directory --owner onomast /data

USER onomast
WORKDIR /data
ENV ONOMAST_HOME=/data/store HF_HOME=/data/models
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/v1/health')"]
ENTRYPOINT ["onomast"]
# Listening beyond loopback needs ONOMAST_API_KEYS.
CMD ["serve", "--host", "0.0.0.0"]
