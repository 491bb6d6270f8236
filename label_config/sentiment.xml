<View>
  <Header value="What is the opinion of '$topic' in the following tweet?" size="3"/>
  <View style="margin: 8px 0 16px; padding: 16px; border-left: 4px solid #0072b2; font-size: 18px">
    <Text name="tweet" value="$tweet"/>
  </View>
  <Choices name="opinion" toName="tweet" choice="single-radio" required="true" showInline="true">
    <Choice value="negative" hotkey="1"/>
    <Choice value="neutral" hotkey="2"/>
    <Choice value="positive" hotkey="3"/>
    <Choice value="spam" hotkey="4"/>
    <Choice value="incoherent" hotkey="5"/>
  </Choices>
  <Header size="5" style="font-size: 14px; font-weight: normal; opacity: 0.75" value="Judge the writer's opinion of the topic, not your own. Neutral: facts, questions or mixed feelings. Spam: adverts and bait. Incoherent: you cannot tell what it says."/>
</View>
