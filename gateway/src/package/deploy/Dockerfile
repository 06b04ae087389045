# In the unpacked package: docker build -f deploy/Dockerfile -t seqgate .
FROM eclipse-temurin:25-jre

RUN useradd --system --uid 10001 --no-create-home seqgate \
 && install -d -o seqgate -m 0700 /var/lib/seqgate
COPY bin /opt/seqgate/bin
COPY lib /opt/seqgate/lib

USER 10001
# The image never runs init by itself, so a missing volume cannot restart numbers at 1.
ENV SEQGATE_DATA=/var/lib/seqgate
EXPOSE 7432
ENTRYPOINT ["/opt/seqgate/bin/seqgate"]
CMD ["serve"]
